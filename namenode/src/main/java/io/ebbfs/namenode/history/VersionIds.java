package io.ebbfs.namenode.history;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.BucketRow;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Ids, which are also the stamps on changes of metadata. As text they sort in the order that all
 * sites agree on: by hybrid clock, and then by site.
 */
public final class VersionIds {
  /** Of a path's directory. It is older than any version. */
  public static final String DIRECTORY = "0".repeat(32);

  private static final Pattern FORM = Pattern.compile("[0-7][0-9a-f]{31}");
  private static final Pattern STAMP = Pattern.compile("[0-7][0-9a-f]{31,49}");
  private static final HexFormat HEX = HexFormat.of();
  private static final int COUNTER_BITS = 16;

  /** No clock is so wrong, and a later id would use up the room above it. */
  private static final Duration FURTHEST_AHEAD = Duration.ofDays(36_500);

  private VersionIds() {}

  /** Later than all that the bucket has made or seen, whatever the wall clock says. */
  public static String next(Transaction tx, long bucket) {
    return at(tx, bucket, tick(tx, bucket));
  }

  /** A moment as {@link #next} would give it, for ids that are made afterwards. */
  public static long tick(Transaction tx, long bucket) {
    BucketRow row = tx.require(Schema.BUCKETS, bucket);
    long clock = Math.max(row.getClock() + 1, clockAt(tx.nowMillis()));
    tx.put(Schema.BUCKETS, bucket, row.toBuilder().setClock(clock).build());
    return clock;
  }

  public static String at(Transaction tx, long bucket, long clock) {
    BucketRow row = tx.require(Schema.BUCKETS, bucket);
    tx.put(Schema.BUCKETS, bucket, row.toBuilder().setSerial(row.getSerial() + 1).build());
    return HEX.toHexDigits(clock)
        + HEX.toHexDigits(row.getSite())
        + HEX.toHexDigits(row.getSerial());
  }

  /** Has what this site does from now on come after another site's id or stamp. */
  public static void witness(Transaction tx, long bucket, String id) throws EbbException {
    long clock = clockOf(STAMP.matcher(id).matches() ? id : checked(id));
    if (clock > clockAt(tx.nowMillis() + FURTHEST_AHEAD.toMillis())) {
      throw new EbbException(
          INVALID_ARGUMENT, "The id %s is over a century ahead of this site's clock.", id);
    }
    BucketRow row = tx.require(Schema.BUCKETS, bucket);
    if (clock > row.getClock()) {
      tx.put(Schema.BUCKETS, bucket, row.toBuilder().setClock(clock).build());
    }
  }

  public static long clockAt(long millis) {
    return millis << COUNTER_BITS;
  }

  public static long clockOf(String id) {
    return HexFormat.fromHexDigitsToLong(id, 0, 2 * Long.BYTES);
  }

  static boolean areOfOneSite(String id, String other) {
    return id.regionMatches(2 * Long.BYTES, other, 2 * Long.BYTES, 2 * Integer.BYTES);
  }

  public static String checked(String id) throws EbbException {
    if (!FORM.matcher(id).matches()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "'%s' is not the id of a version; 'ebb version list' shows them.",
          Ascii.truncate(id, 64, "..."));
    }
    return id;
  }
}
