package io.ebbfs.namenode.editlog;

/** A place in a mirror rule's outbox. No position is used twice. */
public record OutboxKey(long rule, long position) {
  static final Codec<OutboxKey> CODEC =
      Codec.ofTwo(OutboxKey::new, OutboxKey::rule, OutboxKey::position);
}
