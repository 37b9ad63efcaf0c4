package io.ebbfs.cli.pool;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.DirectoryPolicy;
import io.ebbfs.proto.Policy;
import java.io.IOException;

/** How reports show a directory's policy. */
public final class Policies {
  private Policies() {}

  /** For example "/logs: a=70,b=30, strict (12 blocks, 1.5 GiB)". */
  public static String text(DirectoryPolicy directory) {
    Policy policy = directory.getPolicy();
    return "%s: %s, %s (%s, %s)"
        .formatted(
            directory.getPath(),
            policy.getSharesList().stream()
                .map(share -> share.getPool() + "=" + share.getWeight())
                .collect(joining(",")),
            policy.getStrict() ? "strict" : "weighted",
            Units.count(directory.getBlocks(), "block"),
            Units.size(directory.getBytes()));
  }

  public static void writeFields(JsonGenerator json, DirectoryPolicy directory) throws IOException {
    json.writeStringField("path", directory.getPath());
    json.writeObjectFieldStart("pools");
    for (Policy.Share share : directory.getPolicy().getSharesList()) {
      json.writeNumberField(share.getPool(), share.getWeight());
    }
    json.writeEndObject();
    json.writeBooleanField("strict", directory.getPolicy().getStrict());
    json.writeNumberField("blocks", directory.getBlocks());
    json.writeNumberField("bytes", directory.getBytes());
  }
}
