CREATE TABLE "Schedule" (
    "project" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "cron" TEXT NOT NULL,
    "timezone" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "nextAt" TIMESTAMPTZ(3) NOT NULL,
    "plannedAt" TIMESTAMPTZ(3) NOT NULL,
    "skippedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Schedule_pkey" PRIMARY KEY ("project", "name")
);

ALTER TABLE "WorkRequest" ADD COLUMN "schedule" TEXT;
CREATE INDEX "WorkRequest_project_schedule_id_idx" ON "WorkRequest"("project", "schedule", "id");
