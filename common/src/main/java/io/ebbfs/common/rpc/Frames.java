package io.ebbfs.common.rpc;

import static io.ebbfs.proto.ErrorCode.VERSION_MISMATCH;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.Failure;
import io.netty.buffer.ByteBuf;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The protocol of a datanode's transfer port. A frame is a header, a body and data. A connection
 * carries either another datanode's copies, whose frames alternate and are told apart by their ids,
 * or a client's reads, one after another.
 */
public final class Frames {
  /** "EbbT" and the version. It is the id of HELLO, WELCOME and READ. */
  public static final long PROTOCOL = 0x45626254_00000001L;

  public static final int HEADER_BYTES = 17;
  public static final int MAX_BODY_BYTES = 4096;
  public static final int MAX_DATA_BYTES = 1 << 20;

  /** The body of BEGIN, up to the token. */
  public static final int BEGIN_BYTES = 2 * Long.BYTES + Double.BYTES + Short.BYTES;

  /** How many unpaced copies of a connection may have begun and not have all their pieces. */
  public static final int MAX_OPEN_COPIES = 5;

  /** As many paced ones may be open beside them. Each holds a file open at the source. */
  public static final int MAX_PACED_COPIES = 1024;

  /** From the source, first. The body is a token for the node that it expects. */
  public static final byte HELLO = 1;

  /** From the source: block id, length, greatest fill, the token's size, token and disk id. */
  public static final byte BEGIN = 2;

  /**
   * The next data of a copy or a read, with its checksums as the body. A read's id is its offset.
   */
  public static final byte PIECE = 3;

  /** From the source: no more pieces of this copy will come. */
  public static final byte ABORT = 4;

  /** From the target: copies may begin. */
  public static final byte WELCOME = 5;

  /** From the target: the copy is durable and reported. */
  public static final byte DONE = 6;

  /** A {@code Failure} of one copy, of HELLO or of a read. */
  public static final byte FAILED = 7;

  /** From the target: it is at work. From the source: its paced copies are waiting. */
  public static final byte ALIVE = 8;

  /** From a client that has had all of its last read: a {@code FramedRead}. */
  public static final byte READ = 9;

  public record Header(byte type, long id, int bodyBytes, int dataBytes) {
    /** Reads the header at the buffer's position, without moving that. */
    public static Header at(ByteBuffer in) throws ProtocolException {
      ByteBuffer fields = in.duplicate();
      Header header = new Header(fields.get(), fields.getLong(), fields.getInt(), fields.getInt());
      if (header.bodyBytes < 0
          || header.bodyBytes > MAX_BODY_BYTES
          || header.dataBytes < 0
          || header.dataBytes > (header.type == PIECE ? MAX_DATA_BYTES : 0)) {
        throw new ProtocolException("the peer sent a frame of an impossible size");
      }
      return header;
    }
  }

  private Frames() {}

  /** The words read the same at both ends. */
  public static void requireSameVersion(long protocol) throws EbbException {
    if (protocol != PROTOCOL) {
      throw new EbbException(
          VERSION_MISMATCH,
          "The datanodes speak different transfer protocols (versions %d and %d); run one version"
              + " of Ebb.",
          (int) protocol,
          (int) PROTOCOL);
    }
  }

  public static ProtocolException unexpected(byte type) {
    return new ProtocolException("the peer sent an unexpected frame of type " + type);
  }

  public static ByteBuf header(ByteBuf out, byte type, long id, int bodyBytes, int dataBytes) {
    return out.writeByte(type).writeLong(id).writeInt(bodyBytes).writeInt(dataBytes);
  }

  public static ByteBuf empty(ByteBuf out, byte type, long id) {
    return header(out, type, id, 0, 0);
  }

  public static ByteBuf withBody(ByteBuf out, byte type, long id, ByteBuffer body) {
    return header(out, type, id, body.remaining(), 0).writeBytes(body);
  }

  public static ByteBuf failed(ByteBuf out, long id, Throwable cause) {
    Failure failure = RpcErrors.toFailure(cause);
    String fitting = Ascii.truncate(failure.getMessage(), MAX_BODY_BYTES / 4, "...");
    byte[] body = failure.toBuilder().setMessage(fitting).build().toByteArray();
    return withBody(out, FAILED, id, ByteBuffer.wrap(body));
  }
}
