CREATE TABLE "LfsObject" (
  "itemId" TEXT NOT NULL,
  "oid" TEXT NOT NULL,
  "size" INTEGER NOT NULL,
  "content" BYTEA NOT NULL,

  CONSTRAINT "LfsObject_pkey" PRIMARY KEY ("itemId", "oid"),
  CONSTRAINT "LfsObject_itemId_fkey" FOREIGN KEY ("itemId") REFERENCES "Item"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
