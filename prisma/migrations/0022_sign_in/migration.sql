ALTER TABLE "Session" ADD COLUMN "operator" TEXT, ADD COLUMN "forge" TEXT, ADD COLUMN "forgeUrl" TEXT, ADD COLUMN "login" TEXT;
