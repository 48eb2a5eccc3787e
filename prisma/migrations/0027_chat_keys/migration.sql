-- CreateTable
CREATE TABLE "ChatKeys" (
    "device" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "rooms" TEXT[],

    CONSTRAINT "ChatKeys_pkey" PRIMARY KEY ("device")
);
