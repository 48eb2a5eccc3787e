ALTER TABLE "Grant" ADD COLUMN "configDigest" TEXT;

CREATE TABLE "Replica" (
    "name" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "troubles" TEXT[],
    "since" TIMESTAMPTZ(3) NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Replica_pkey" PRIMARY KEY ("name")
);
