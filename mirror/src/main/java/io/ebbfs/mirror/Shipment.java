package io.ebbfs.mirror;

import static com.google.common.base.Verify.verify;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.MirrorTask;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.Version;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One try at one task: offers the version, and sends the bytes that the target asks for. */
final class Shipment {
  /** The target has looked at this very version and refused it, so it is up. */
  private static final Set<ErrorCode> ABOUT_THE_VERSION =
      Set.of(ErrorCode.REFUSED, ErrorCode.INVALID_ARGUMENT, ErrorCode.INTERNAL);

  private static final int BUFFER_BYTES = 256 << 10;

  private final MirrorTask task;
  private final EbbClient source;
  private final Links.Link link;
  private final LongConsumer onSent;
  private final TaskResult.Builder result;
  private boolean givenUp;
  private @Nullable Thread uploader;

  Shipment(MirrorTask task, EbbClient source, Links.Link link, LongConsumer onSent) {
    this.task = task;
    this.source = source;
    this.link = link;
    this.onSent = onSent;
    this.result = TaskResult.newBuilder().setId(task.getId());
  }

  /**
   * Any thread may call. An offer is left to finish, as only its answer names the file that must be
   * aborted at the target.
   */
  synchronized void giveUp() {
    givenUp = true;
    if (uploader != null) {
      uploader.interrupt();
    }
  }

  private synchronized void setUploader(@Nullable Thread thread) {
    uploader = thread;
    if (givenUp) {
      giveUp();
    }
  }

  TaskResult run() {
    OfferResponse answer;
    try {
      answer = link.client().shipping().offer(task.getOffer());
    } catch (EbbException e) {
      return failed("At the target", e).setOutage(!ABOUT_THE_VERSION.contains(e.code())).build();
    }

    try {
      if (answer.hasUpload()) {
        upload(answer.getUpload());
      }
      return result.setStored(answer.hasUpload() || answer.getStored()).build();
    } catch (Unreadable e) {
      return failed("At the source", e.reason).build();
    } catch (EbbException e) {
      return failed("At the target", e)
          .setOutage(e.code() == UNREACHABLE || e.code() == UNAUTHENTICATED)
          .build();
    } catch (InterruptedException e) {
      return failed("At the worker", new EbbException(IO_ERROR, "The transfer was given up."))
          .build();
    }
  }

  private TaskResult.Builder failed(String where, EbbException why) {
    return result.setFailure(why.reworded("%s: %s", where, why.getMessage()).toFailure());
  }

  private void upload(CreateResponse file) throws EbbException, Unreadable, InterruptedException {
    Version version = task.getOffer().getVersion();
    EbbOutputStream out = link.client().shipping().upload(version, file);
    setUploader(Thread.currentThread());
    try {
      if (out.position() < version.getLength()) {
        try (EbbInputStream in = openAt(out.position())) {
          copy(in, out, version.getLength());
        }
      }
      out.close();
      result.setBytes(version.getLength() - file.getLength());
    } finally {
      setUploader(null);
      out.abort();
    }
  }

  private void copy(EbbInputStream in, EbbOutputStream out, long length)
      throws EbbException, Unreadable, InterruptedException {
    byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, length - out.position())];
    while (out.position() < length) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      int piece =
          link.throttle()
              .acquire(Math.min(buffer.length, length - out.position()), task.getBackground());
      readFully(in, buffer, piece);
      out.write(buffer, 0, piece);
      onSent.accept(piece);
    }
  }

  private EbbInputStream openAt(long offset) throws Unreadable {
    try {
      EbbInputStream in =
          source.open(EbbPath.of(task.getPath()), task.getOffer().getVersion().getId());
      in.seek(offset);
      return in;
    } catch (EbbException e) {
      throw new Unreadable(e);
    }
  }

  private static void readFully(EbbInputStream in, byte[] buffer, int length) throws Unreadable {
    try {
      for (int done = 0; done < length; ) {
        int count = in.read(buffer, done, length - done);
        verify(count > 0, "a version ended before its length");
        done += count;
      }
    } catch (EbbException e) {
      throw new Unreadable(e);
    }
  }

  /** Keeps the source's failures apart from the target's. */
  private static final class Unreadable extends Exception {
    final EbbException reason;

    Unreadable(EbbException reason) {
      super(reason);
      this.reason = reason;
    }
  }
}
