CREATE TABLE "ItemSearch" (
  "itemId" TEXT NOT NULL,
  "text" TEXT,
  "terms" INTEGER[],
  CONSTRAINT "ItemSearch_pkey" PRIMARY KEY ("itemId"),
  CONSTRAINT "ItemSearch_itemId_fkey" FOREIGN KEY ("itemId") REFERENCES "Item" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- The gate fills these in. Postgres cannot fold letter case in a database whose locale is C.
INSERT INTO "ItemSearch" ("itemId") SELECT "id" FROM "Item" WHERE "stage" IS NOT NULL;
CREATE INDEX "ItemSearch_pending_idx" ON "ItemSearch" ("itemId") WHERE "text" IS NULL;

-- Every search reads the whole list of pending entries, so it is kept short. The unit is kB.
CREATE INDEX "ItemSearch_terms_idx" ON "ItemSearch" USING GIN ("terms") WITH (gin_pending_list_limit = 512);
