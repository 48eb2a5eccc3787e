import type { MessageBody, MessageResult } from "@forgehand/shared/api";
import { useLocalStorage } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { post, postOnce } from "./http.ts";
import { useMe, useOverview } from "./queries.ts";
import { refresh } from "./refresh.ts";

/** In whose name the page acts. Only the administrator has a choice. */
export function useOperator() {
  const me = useMe();
  const operators = useOverview()?.operators ?? [];
  const [stored, choose] = useLocalStorage({ key: "forgehand-operator", getInitialValueInEffect: false });
  const chosen = operators.length === 1 ? operators[0] : operators.find((name) => name === stored);
  const operator = me === null ? chosen : me;
  return { me, operators, operator, choose, isUnknown: operator === undefined };
}

export function toast(message: string, color = "teal"): void {
  notifications.show({ message, color, autoClose: 8_000, closeButtonProps: { "aria-label": "Dismiss" } });
}

export type Words = Pick<MessageBody, "text" | "rev" | "seen">;

export function useSay(id: string) {
  const { operator } = useOperator();
  return useMutation({
    mutationFn: (words: Words) =>
      postOnce<MessageResult>(`items/${id}/messages`, { ...words, operator, channel: "board" } satisfies MessageBody),
    onSettled: () => refresh(),
  });
}

/** A request whose effect shows on the board by itself, unless its answer has a message. */
export function useAction(path: string) {
  const { operator } = useOperator();
  return useMutation({
    mutationFn: (body: object) => post<{ message?: string }>(path, { ...body, operator }),
    onSuccess: ({ message }) => message && toast(message),
    onError: (error) => toast(error.message, "red"),
    onSettled: () => refresh(),
  });
}
