// The library can keep its store only in IndexedDB. This one is in memory, and is copied in and out whole.
/// <reference lib="dom" />
import "fake-indexeddb/auto";

type Layout = { name: string; keyPath: string | string[] };
type Table = {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  indexes: (Layout & IDBIndexParameters)[];
  rows: [key: IDBValidKey, value: unknown][];
};
/** `name` is without the prefix. */
export type Database = { name: string; version: number; tables: Table[] };

// The library closes a connection only once the collector has freed every object that came from it. Until then, the
// deletion of its database would wait in a busy loop.
const open = indexedDB.open.bind(indexedDB);
indexedDB.open = (name, version) => {
  const request = open(name, version);
  request.addEventListener("success", () => {
    request.result.addEventListener("versionchange", () => request.result.close());
  });
  return request;
};

const resultOf = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("The key store failed."));
  });

const namesUnder = async (prefix: string) =>
  (await indexedDB.databases()).flatMap(({ name }) => (name?.startsWith(prefix) ? [name] : []));

async function readTable(table: IDBObjectStore): Promise<Table> {
  const indexes = Array.from(table.indexNames, (name) => {
    const { keyPath, unique, multiEntry } = table.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  const [keys, values] = await Promise.all([resultOf(table.getAllKeys()), resultOf<unknown[]>(table.getAll())]);
  const { name, keyPath, autoIncrement } = table;
  return { name, keyPath, autoIncrement, indexes, rows: keys.map((key, index) => [key, values[index]]) };
}

export async function readDatabases(prefix: string): Promise<Database[]> {
  const databases: Database[] = [];
  for (const name of await namesUnder(prefix)) {
    const database = await resultOf(indexedDB.open(name));
    try {
      const names = Array.from(database.objectStoreNames);
      const transaction = database.transaction(names);
      const tables = await Promise.all(names.map((table) => readTable(transaction.objectStore(table))));
      databases.push({ name: name.slice(prefix.length), version: database.version, tables });
    } finally {
      database.close();
    }
  }
  return databases;
}

export async function createDatabases(prefix: string, databases: Database[]): Promise<void> {
  for (const { name, version, tables } of databases) {
    const opening = indexedDB.open(prefix + name, version);
    opening.onupgradeneeded = () => {
      for (const { name: tableName, keyPath, autoIncrement, indexes, rows } of tables) {
        const table = opening.result.createObjectStore(tableName, { keyPath, autoIncrement });
        for (const index of indexes) table.createIndex(index.name, index.keyPath, index);
        for (const [key, value] of rows) table.add(value, keyPath === null ? key : undefined);
      }
    };
    (await resultOf(opening)).close();
  }
}

export async function deleteDatabases(prefix: string): Promise<void> {
  for (const name of await namesUnder(prefix)) await resultOf(indexedDB.deleteDatabase(name));
}
