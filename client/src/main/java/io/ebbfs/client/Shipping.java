package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.OutboxServiceGrpc;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import java.time.Duration;

/** The calls of a mirror worker: to its own cluster for work, and to a target to store it. */
public final class Shipping {
  /** Neither call waits out an outage, as the namenode's schedule of retries does that. */
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  private final NamenodeLink namenode;
  private final EbbClient client;

  Shipping(NamenodeLink namenode, EbbClient client) {
    this.namenode = namenode;
    this.client = client;
  }

  public Work takeWork(WorkRequest request) throws EbbException {
    return namenode.callOnce(OutboxServiceGrpc.getTakeWorkMethod(), request, DEADLINE);
  }

  public OfferResponse offer(OfferRequest offer) throws EbbException {
    return namenode.callOnce(
        FileServiceGrpc.getOfferVersionMethod(),
        offer.toBuilder().setCall(namenode.nextCallId()).build(),
        DEADLINE);
  }

  /** Takes the bytes from the stream's position on. Closing it stores the version. */
  public EbbOutputStream upload(Version version, CreateResponse file) throws EbbException {
    return client.writeTo(
        EbbPath.of(version.getPath()), file, version.getLength() - file.getLength());
  }
}
