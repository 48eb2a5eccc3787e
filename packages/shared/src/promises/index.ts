/** As `Promise.all`, but nothing is still under way when it throws, and the error is that of the first in the list. */
export async function allInOrder<Tasks extends readonly unknown[] | []>(tasks: Tasks) {
  for (const result of await Promise.allSettled<readonly unknown[]>(tasks))
    if (result.status === "rejected") throw result.reason;
  return Promise.all(tasks);
}
