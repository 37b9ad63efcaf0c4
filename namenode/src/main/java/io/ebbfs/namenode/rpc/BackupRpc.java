package io.ebbfs.namenode.rpc;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.namenode.editlog.BackupFormat;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.proto.BackupPiece;
import io.ebbfs.proto.BackupServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Event;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** Streams one snapshot of the rows, as fast as the caller takes it. Writers go on meanwhile. */
public final class BackupRpc extends BackupServiceGrpc.BackupServiceImplBase {
  /** A snapshot keeps old rows on disk, so one that nobody reads is given up. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final RowStore store;
  private final Recorder events;
  private final Executor threads;

  public BackupRpc(RowStore store, Recorder events, Executor threads) {
    this.store = store;
    this.events = events;
    this.threads = threads;
  }

  @Override
  public void backUp(Empty request, StreamObserver<BackupPiece> call) {
    String who = Caller.who();
    Pieces pieces = new Pieces((ServerCallStreamObserver<BackupPiece>) call);
    threads.execute(
        () -> {
          try (Snapshot rows = store.snapshot()) {
            BackupFormat.write(rows, pieces);
            String what = "Backed up the namespace as of edit " + rows.get(Counter.TXID) + ".";
            events.record(who, Event.Kind.BACKED_UP, "", what);
            call.onCompleted();
          } catch (IOException | RuntimeException e) {
            call.onError(RpcErrors.toStatus(e));
          }
        });
  }

  private static final class Pieces extends OutputStream {
    private final ServerCallStreamObserver<BackupPiece> call;
    private final Semaphore news = new Semaphore(0);

    Pieces(ServerCallStreamObserver<BackupPiece> call) {
      this.call = call;
      call.setOnReadyHandler(news::release);
      call.setOnCancelHandler(news::release);
    }

    @Override
    public void write(int value) throws EbbException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws EbbException {
      while (call.isCancelled() || !call.isReady()) {
        if (call.isCancelled() || !Uninterruptibles.tryAcquireUninterruptibly(news, PATIENCE)) {
          throw new EbbException(ErrorCode.IO_ERROR, "The backup was not read, and was given up.");
        }
      }
      call.onNext(
          BackupPiece.newBuilder().setData(ByteString.copyFrom(bytes, offset, length)).build());
    }
  }
}
