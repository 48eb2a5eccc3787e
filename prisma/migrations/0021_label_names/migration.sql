ALTER TABLE "Repository" ADD COLUMN "labels" JSONB;
