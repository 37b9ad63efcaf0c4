package io.ebbfs.namenode.namespace;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.Optional;

/** A writer's word that it has a file open. */
record Claim(String client, long inode, long generation) {
  static Claim of(AddBlockRequest request) {
    return new Claim(request.getCall().getClient(), request.getInode(), request.getGeneration());
  }

  static Claim of(SealBlockRequest request) {
    return new Claim(request.getCall().getClient(), request.getInode(), request.getGeneration());
  }

  static Claim of(CompleteRequest request) {
    return new Claim(request.getCall().getClient(), request.getInode(), request.getGeneration());
  }

  static Claim of(AbortRequest request) {
    return new Claim(request.getCall().getClient(), request.getInode(), request.getGeneration());
  }

  /** The lease, if the claim is true. */
  Optional<LeaseRow> lease(View view) {
    return Optional.ofNullable(view.get(Schema.LEASES, inode))
        .filter(lease -> !lease.getEnded() && lease.getClient().equals(client))
        .filter(lease -> Inode.withId(view, inode).row().getGeneration() == generation);
  }
}
