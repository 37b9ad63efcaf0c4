package io.ebbfs.ha.zkfc;

/**
 * The election as one ZKFC sees it.
 *
 * @param otherLeads the latch is held for the other namenode, if only by a session that is expiring
 */
record Standing(boolean leads, boolean otherLeads, boolean otherStands) {}
