package io.ebbfs.client;

/**
 * How to create a file. Start from {@link #DEFAULT}.
 *
 * @param overwrite whether a file at the path may be replaced
 * @param publishOnClose whether the file gets its name only when it is complete, atomically
 * @param replication 0 for the client's {@code dfs.replication} if that is set, else the namenode's
 * @param blockSize 0 for the client's {@code dfs.blocksize} if that is set, else the namenode's
 * @param likelyLength 0 if unknown. No more space is reserved than this calls for, but the file may
 *     turn out longer or shorter
 * @param mode the permission bits, from which the client's umask is taken
 * @param makeParents whether missing parents are made; otherwise the call fails
 * @param parentsMode the most that those get, before the umask, of the last existing one's bits
 */
public record CreateOptions(
    boolean overwrite,
    boolean publishOnClose,
    int replication,
    long blockSize,
    long likelyLength,
    int mode,
    boolean makeParents,
    int parentsMode) {
  public static final CreateOptions DEFAULT =
      new CreateOptions(false, false, 0, 0, 0, 0666, true, 0777);

  public CreateOptions withOverwrite(boolean value) {
    return new CreateOptions(
        value,
        publishOnClose,
        replication,
        blockSize,
        likelyLength,
        mode,
        makeParents,
        parentsMode);
  }

  public CreateOptions withPublishOnClose(boolean value) {
    return new CreateOptions(
        overwrite, value, replication, blockSize, likelyLength, mode, makeParents, parentsMode);
  }

  public CreateOptions withReplication(int value) {
    return new CreateOptions(
        overwrite, publishOnClose, value, blockSize, likelyLength, mode, makeParents, parentsMode);
  }

  public CreateOptions withBlockSize(long value) {
    return new CreateOptions(
        overwrite,
        publishOnClose,
        replication,
        value,
        likelyLength,
        mode,
        makeParents,
        parentsMode);
  }

  public CreateOptions withMode(int value) {
    return new CreateOptions(
        overwrite,
        publishOnClose,
        replication,
        blockSize,
        likelyLength,
        value,
        makeParents,
        parentsMode);
  }

  public CreateOptions withLikelyLength(long value) {
    return new CreateOptions(
        overwrite, publishOnClose, replication, blockSize, value, mode, makeParents, parentsMode);
  }

  public CreateOptions withMakeParents(boolean value) {
    return new CreateOptions(
        overwrite, publishOnClose, replication, blockSize, likelyLength, mode, value, parentsMode);
  }

  public CreateOptions withParentsMode(int value) {
    return new CreateOptions(
        overwrite, publishOnClose, replication, blockSize, likelyLength, mode, makeParents, value);
  }
}
