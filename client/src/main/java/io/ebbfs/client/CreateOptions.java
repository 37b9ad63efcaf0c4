package io.ebbfs.client;

/**
 * How to create a file. Start from {@link #DEFAULT}.
 *
 * @param overwrite whether a file at the path may be replaced
 * @param publishOnClose whether the file gets its name only when it is complete, atomically
 * @param replication 0 for the client's {@code dfs.replication} if that is set, else the namenode's
 * @param blockSize 0 for the client's {@code dfs.blocksize} if that is set, else the namenode's
 */
public record CreateOptions(
    boolean overwrite, boolean publishOnClose, int replication, long blockSize) {
  public static final CreateOptions DEFAULT = new CreateOptions(false, false, 0, 0);

  public CreateOptions withOverwrite(boolean value) {
    return new CreateOptions(value, publishOnClose, replication, blockSize);
  }

  public CreateOptions withPublishOnClose(boolean value) {
    return new CreateOptions(overwrite, value, replication, blockSize);
  }

  public CreateOptions withReplication(int value) {
    return new CreateOptions(overwrite, publishOnClose, value, blockSize);
  }

  public CreateOptions withBlockSize(long value) {
    return new CreateOptions(overwrite, publishOnClose, replication, value);
  }
}
