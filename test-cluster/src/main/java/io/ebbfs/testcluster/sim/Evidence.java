package io.ebbfs.testcluster.sim;

import java.util.List;
import java.util.Map;

/**
 * The facts at the moment of a proof or a verdict, by which it is judged when it is committed.
 *
 * @param check what it claims
 * @param witnesses for each block that the node held, the copies that could be counted on
 */
record Evidence(
    Check check,
    long time,
    SimNode node,
    Map<Long, List<SimNode>> witnesses,
    List<SimNode> inService) {}
