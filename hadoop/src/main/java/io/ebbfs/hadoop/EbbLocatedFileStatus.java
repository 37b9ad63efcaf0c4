package io.ebbfs.hadoop;

import com.google.common.net.HostAndPort;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.LocatedFileStatus;

/** A status, and where the file's blocks are. */
final class EbbLocatedFileStatus extends LocatedFileStatus implements FileVersion.Source {
  private static final long serialVersionUID = 1;
  private static final String DEFAULT_RACK = "/default-rack";

  private final FileVersion version;

  EbbLocatedFileStatus(EbbFileStatus status, List<LocatedBlock> blocks) {
    super(status, status.isDirectory() ? null : locations(blocks));
    this.version = status.version();
  }

  static BlockLocation[] locations(List<LocatedBlock> blocks) {
    return blocks.stream()
        .map(
            block ->
                new BlockLocation(
                    ofNodes(block, EbbLocatedFileStatus::address),
                    ofNodes(block, NodeAddress::getHost),
                    ofNodes(block, node -> rack(node) + "/" + address(node)),
                    block.getOffset(),
                    block.getLength()))
        .toArray(BlockLocation[]::new);
  }

  private static String[] ofNodes(LocatedBlock block, Function<NodeAddress, String> text) {
    return block.getNodesList().stream().map(text).toArray(String[]::new);
  }

  private static String address(NodeAddress node) {
    return HostAndPort.fromParts(node.getHost(), node.getPort()).toString();
  }

  private static String rack(NodeAddress node) {
    return node.getRack().isEmpty() ? DEFAULT_RACK : node.getRack();
  }

  @Override
  public FileVersion version() {
    return version;
  }
}
