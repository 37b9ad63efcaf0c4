package io.ebbfs.namenode.history;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.rows.RuleRow;
import java.util.List;

/** What a bucket's mirror rules ship. */
public final class Rules {
  private Rules() {}

  public static List<RuleRow> of(View view, long bucket) {
    return view.require(Schema.BUCKETS, bucket).getRulesList().stream()
        .map(id -> view.require(Schema.RULES, id))
        .toList();
  }

  /** Whether a version or a directory is of a kind and at a path that the rule takes. */
  public static boolean takes(MirrorRule rule, Version version) {
    boolean removes =
        switch (version.getKind()) {
          case DELETE_MARKER -> true;
          case DIRECTORY -> !version.getMetadata().getPresent();
          case FILE, UNRECOGNIZED -> false;
        };
    return covers(rule, version) && (!removes || rule.getDeleteMarkers());
  }

  /** The directories on the way to a prefix are covered too. */
  static boolean covers(MirrorRule rule, Version version) {
    if (version.getKind() != Version.Kind.DIRECTORY) {
      return version.getPath().startsWith(rule.getPrefix());
    }
    String inside = version.getPath() + "/";
    return inside.startsWith(rule.getPrefix()) || rule.getPrefix().startsWith(inside);
  }
}
