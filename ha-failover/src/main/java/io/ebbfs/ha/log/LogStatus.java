package io.ebbfs.ha.log;

/**
 * The shared log as its appender last saw it.
 *
 * @param underReplicated ledgers that are not known to be whole on three journal nodes that answer
 * @param journalNodes those that answer
 */
public record LogStatus(int ledgers, long bytes, int underReplicated, int journalNodes) {}
