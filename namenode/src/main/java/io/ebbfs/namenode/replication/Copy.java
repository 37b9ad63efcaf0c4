package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Disk;

/** One DNA_TRANSFER that has neither succeeded nor failed. */
record Copy(long id, BlockId block, long bytes, Disk source, Disk target, long startedAt) {}
