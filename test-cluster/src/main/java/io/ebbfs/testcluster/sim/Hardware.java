package io.ebbfs.testcluster.sim;

/** What a simulated machine is made of. The rates are in bytes a second. */
record Hardware(int disks, long diskBytes, long diskRate, long networkRate) {}
