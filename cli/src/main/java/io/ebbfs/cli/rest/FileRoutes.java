package io.ebbfs.cli.rest;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.dfs.StatusJson;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Directories, and where the blocks of a file are. No data is served, and no block token. */
final class FileRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get("/files", FileRoutes::list).query("path", "after"),
          Route.get("/files/blocks", FileRoutes::blocks).query("path", "offset"));

  private FileRoutes() {}

  private static Json.Document list(Input input, Cluster cluster) throws EbbException {
    FileStatus status = cluster.admin().status(input.filePath());
    ListResponse page =
        status.getDirectory()
            ? cluster.admin().listAfter(input.filePath(), input.parameter("after").orElse(""))
            : ListResponse.getDefaultInstance();
    return json -> {
      Json.writeObject(json, "status", fields -> writeStatus(fields, status));
      Json.writeObjects(json, "entries", page.getEntriesList(), FileRoutes::writeStatus);
      json.writeBooleanField("more", page.getMore());
    };
  }

  private static Json.Document blocks(Input input, Cluster cluster) throws EbbException {
    long offset = input.wholeParameter("offset", 0, Long.MAX_VALUE).orElse(0L);
    LocateResponse run = cluster.admin().locate(input.filePath(), offset);
    List<LocatedBlock> blocks = new ArrayList<>(run.getBlocksList());
    long end =
        blocks.stream()
            .mapToLong(block -> block.getOffset() + block.getLength())
            .max()
            .orElse(offset);
    boolean more = end < run.getStatus().getLength();
    if (run.hasOpenBlock() && !more) {
      blocks.add(run.getOpenBlock());
    }
    return json -> {
      Json.writeObject(json, "status", fields -> writeStatus(fields, run.getStatus()));
      Json.writeObjects(
          json,
          "blocks",
          blocks,
          (fields, block) -> writeBlock(fields, block, block.equals(run.getOpenBlock())));
      json.writeObjectField("nextOffset", more ? end : null);
    };
  }

  private static void writeStatus(JsonGenerator json, FileStatus status) throws IOException {
    json.writeStringField("path", status.getPath());
    new StatusJson(status).writeFields(json);
  }

  private static void writeBlock(JsonGenerator json, LocatedBlock block, boolean open)
      throws IOException {
    json.writeStringField("id", new BlockId(block.getId()).toString());
    json.writeNumberField("offset", block.getOffset());
    json.writeNumberField("length", block.getLength());
    json.writeBooleanField("open", open);
    // They come in the order for a reader, which changes from call to call.
    List<NodeAddress> nodes =
        block.getNodesList().stream().sorted(Comparator.comparing(NodeAddress::getName)).toList();
    Json.writeObjects(json, "replicas", nodes, FileRoutes::writeReplica);
  }

  private static void writeReplica(JsonGenerator json, NodeAddress node) throws IOException {
    json.writeStringField("node", node.getName());
    json.writeStringField("rack", node.getRack());
    json.writeStringField("pool", node.getPool());
  }
}
