CREATE TABLE "OperatorToken" (
    "id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "operator" TEXT NOT NULL,
    "logins" TEXT[],
    "name" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "OperatorToken_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "OperatorToken_digest_key" ON "OperatorToken"("digest");

ALTER TABLE "WorkRequest" ADD COLUMN "byAdministrator" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "retriedBy" TEXT;

ALTER TABLE "Dismissal" ADD COLUMN "by" TEXT;

ALTER TABLE "Session" ADD COLUMN "tokenId" TEXT;
