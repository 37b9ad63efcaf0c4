package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.GrantRow;
import java.util.List;

/** What other sites' tokens reach: each, the bucket that is at one path. */
public final class Grants {
  private static final int MOST_SOURCES = 2 * Limits.MAX_MIRRORS_PER_BUCKET;

  private Grants() {}

  public static void add(Transaction tx, String tokenId, BucketPath bucket, Site source) {
    tx.put(
        Schema.GRANTS,
        tokenId,
        GrantRow.newBuilder().setBucket(bucket.root()).setSource(source).build());
    noteSource(tx, bucket, source);
  }

  public static GrantRow of(View view, String tokenId) throws EbbException {
    GrantRow grant = view.get(Schema.GRANTS, tokenId);
    if (grant == null) {
      throw new EbbException(
          NOT_FOUND,
          "This cluster has no record of that grant; run 'ebb mirror add' again at the source.");
    }
    return grant;
  }

  /** The bucket may be a new one at the granted path, which then learns of the source. */
  static BucketPath admit(Transaction tx, String tokenId) throws EbbException {
    GrantRow grant = of(tx, tokenId);
    BucketPath bucket = Buckets.named(tx, grant.getBucket());
    noteSource(tx, bucket, grant.getSource());
    return bucket;
  }

  private static void noteSource(Transaction tx, BucketPath bucket, Site source) {
    BucketRow row = tx.require(Schema.BUCKETS, bucket.bucket());
    if (!row.getSourcesList().contains(source)) {
      List<Site> kept =
          row.getSourcesList()
              .subList(
                  Math.max(0, row.getSourcesCount() + 1 - MOST_SOURCES), row.getSourcesCount());
      tx.put(
          Schema.BUCKETS,
          bucket.bucket(),
          row.toBuilder()
              .setMirrored(true)
              .clearSources()
              .addAllSources(kept)
              .addSources(source)
              .build());
    }
  }
}
