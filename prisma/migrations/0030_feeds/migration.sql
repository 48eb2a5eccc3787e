CREATE TABLE "Feed" (
  "forge" TEXT NOT NULL,
  "readAt" TIMESTAMPTZ(3),
  "rotation" JSONB NOT NULL,
  CONSTRAINT "Feed_pkey" PRIMARY KEY ("forge")
);

ALTER TABLE "Repository" ADD COLUMN "dueAt" TIMESTAMPTZ(3), ADD COLUMN "marks" INTEGER NOT NULL DEFAULT 0;

DROP INDEX "Watch_repositoryId_syncedAt_idx";
CREATE INDEX "Watch_syncedAt_idx" ON "Watch"("syncedAt");
