CREATE TABLE "Merge" (
    "itemId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "mergedAt" TIMESTAMPTZ(3) NOT NULL,
    "readAt" TIMESTAMPTZ(3),
    "title" TEXT,
    "baseBranch" TEXT,
    "commit" TEXT,
    "commits" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "edited" BOOLEAN,
    "seenTo" TEXT,
    "recheckAt" TIMESTAMPTZ(3),
    "revertedBy" TEXT,

    CONSTRAINT "Merge_pkey" PRIMARY KEY ("itemId", "number"),
    CONSTRAINT "Merge_itemId_fkey" FOREIGN KEY ("itemId") REFERENCES "Item"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

CREATE INDEX "Merge_readAt_idx" ON "Merge"("readAt");
CREATE INDEX "Merge_mergedAt_idx" ON "Merge"("mergedAt");
CREATE INDEX "PullRequest_openedAt_idx" ON "PullRequest"("openedAt");

-- For the outcomes. A query must repeat the condition word for word to use the index.
CREATE INDEX "Event_outcome_idx" ON "Event" ("createdAt")
  WHERE "type" IN ('pull.changed', 'pull.read', 'pull.refused', 'work.refused');

-- Earlier merges are in the inbox. Intake reads the rest about them from the forge.
INSERT INTO "Merge" ("itemId", "number", "mergedAt")
SELECT e."itemId", (e.payload->>'number')::int, (e.payload->>'at')::timestamptz
FROM "Event" e JOIN "Item" i ON i.id = e."itemId"
WHERE e.type = 'pull.changed' AND e.payload->>'state' = 'merged' AND (e.payload->>'number')::int <> i.issue
ON CONFLICT DO NOTHING;
