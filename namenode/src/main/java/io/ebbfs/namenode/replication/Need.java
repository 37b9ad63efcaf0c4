package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Datanode;
import java.util.List;

/**
 * A block's next copy.
 *
 * @param keepers the nodes whose copies count towards what it is for
 */
record Need(Priority priority, Pacing pacing, List<Datanode> keepers) {}
