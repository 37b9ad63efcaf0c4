package io.ebbfs.cli.debug;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.net.HostAndPort;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Spelling;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReplicaLocation;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "locateReplica",
    description = "Shows the file, offset and length of a replica's data on a datanode.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb fsck /photos -files -blocks -locations",
      "  ebb debug locateReplica blk_17 dn2"
    })
final class LocateReplicaCommand implements Action {
  @Parameters(index = "0", paramLabel = "BLOCK_ID", description = "A block, such as blk_17.")
  private String blockId = "";

  @Parameters(
      index = "1",
      paramLabel = "NODE",
      description = "A datanode's name, id, host or host:port.")
  private String node = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    BlockId block = BlockId.parse(blockId);
    ReplicaLocation location;
    try (EbbAdmin admin = EbbAdmin.connect(context.config())) {
      location = admin.locateReplica(block, choose(admin.report().getDatanodesList()));
    }
    if (context.json()) {
      context
          .console()
          .printJson(
              json -> {
                json.writeStringField("file", location.getFile());
                json.writeNumberField("offset", location.getOffset());
                json.writeNumberField("length", location.getLength());
              });
    } else {
      context.console().print("file: " + location.getFile());
      context.console().print("offset: " + location.getOffset());
      context.console().print("length: " + location.getLength());
    }
    return ExitCode.DONE;
  }

  private NodeAddress choose(List<DatanodeReport> nodes) throws EbbException {
    List<DatanodeReport> named = nodes.stream().filter(this::isNamed).toList();
    if (named.isEmpty()) {
      List<String> names = nodes.stream().map(each -> each.getAddress().getName()).toList();
      throw new EbbException(
          NOT_FOUND,
          "No datanode is called '%s'; %s",
          node,
          Spelling.nearest(node, names)
              .map(nearest -> "did you mean " + nearest + "?")
              .orElse("none has registered yet."));
    }
    // A wiped node leaves a dead one of the same name behind.
    List<DatanodeReport> alive =
        named.stream().filter(each -> each.getLiveness() != Liveness.DEAD).toList();
    if (alive.size() > 1) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "'%s' means %d datanodes; give one's name or host:port.",
          node,
          alive.size());
    }
    return (alive.isEmpty() ? named : alive).get(0).getAddress();
  }

  private boolean isNamed(DatanodeReport report) {
    NodeAddress address = report.getAddress();
    return Stream.of(
            address.getName(),
            address.getId(),
            address.getHost(),
            report.getHostname(),
            HostAndPort.fromParts(address.getHost(), address.getPort()).toString(),
            report.getHostname() + ":" + address.getPort())
        .anyMatch(node::equalsIgnoreCase);
  }
}
