package io.ebbfs.namenode.admission;

import io.ebbfs.proto.RefreshNodesResponse;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;

/**
 * What a reading of the hosts files did, or in a dry run would do.
 *
 * @param rows as they are afterwards, but for those of the nodes that are starting
 * @param starting the nodes that begin to leave
 */
public record Refresh(RefreshNodesResponse response, List<NodeRow> rows, List<NodeRow> starting) {}
