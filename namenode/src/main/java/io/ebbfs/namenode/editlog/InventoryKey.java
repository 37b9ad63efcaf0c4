package io.ebbfs.namenode.editlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.ebbfs.common.NodeId;
import java.nio.ByteBuffer;

/** One page of a node's inventory. Pages are numbered from 0, with no gaps. */
public record InventoryKey(NodeId node, int page) {
  static final Codec<InventoryKey> CODEC =
      new Codec<>(
          key -> Bytes.concat(key.node().value().getBytes(UTF_8), Ints.toByteArray(key.page())),
          bytes -> {
            int split = bytes.length - Integer.BYTES;
            return new InventoryKey(
                new NodeId(new String(bytes, 0, split, UTF_8)),
                ByteBuffer.wrap(bytes).getInt(split));
          });
}
