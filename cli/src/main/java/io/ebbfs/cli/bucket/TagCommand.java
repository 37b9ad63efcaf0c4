package io.ebbfs.cli.bucket;

import com.google.common.base.Joiner;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "tag",
    description = "Sets tags on a version. Its other tags stay.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version tag /tables/a.csv VERSION stage=final owner=ann",
      "  ebb version tag /tables/a.csv VERSION stage="
    })
final class TagCommand implements Action {

  @Mixin private OneVersion version = new OneVersion();

  @Parameters(
      index = "2..*",
      arity = "1..*",
      paramLabel = "K=V",
      description = "With no value, removes the tag.")
  private List<String> pairs = List.of();

  @Override
  public ExitCode run(Context context) throws IOException {
    Map<String, String> tags = new HashMap<>();
    for (String pair : pairs) {
      int sign = pair.indexOf('=');
      if (sign < 1) {
        throw new UsageException("'%s' is not a tag; write KEY=VALUE", pair);
      }
      tags.put(pair.substring(0, sign), pair.substring(sign + 1));
    }
    return version.change(
        context, (buckets, path, id) -> buckets.tag(path, id, tags), TagCommand::describe);
  }

  private static String describe(VersionStatus version) {
    Map<String, String> tags = new TreeMap<>(version.getVersion().getMetadata().getTagsMap());
    return OneVersion.name(version)
        + (tags.isEmpty()
            ? " has no tags."
            : " has the tags " + Joiner.on(", ").withKeyValueSeparator('=').join(tags) + ".");
  }
}
