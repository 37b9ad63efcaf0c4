package io.ebbfs.namenode.replication;

import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.NodeFill;
import java.util.List;
import java.util.Map;

/**
 * What came of a {@link Rehearsal}.
 *
 * @param copies those that the targets need
 * @param limitedBytes the part of them that limits apply to, as it is no repair
 * @param diskLoads what each disk would send and receive of them
 * @param others what the drains that are under way need besides
 * @param othersBlocked blocks of those drains alone that cannot move
 * @param openBlocks blocks of the targets whose length is not known yet
 * @param droppingToOneRack blocks of the targets that are on two racks, and would end on one
 * @param blind targets that answer for every block, as it is not known what they hold
 * @param remaining the nodes that are neither leaving nor dead
 */
public record Prospect(
    Total copies,
    long limitedBytes,
    List<Total> diskLoads,
    Total others,
    long othersBlocked,
    List<Obstacle> obstacles,
    long openBlocks,
    long droppingToOneRack,
    List<NodeId> blind,
    List<String> racksLost,
    Map<NodeId, NodeFill> remaining) {}
