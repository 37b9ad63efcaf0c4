package io.ebbfs.namenode.blocks;

import com.google.common.collect.ImmutableSortedMap;
import java.util.Map;
import java.util.TreeMap;

/** Running totals of a set of blocks by their terms, so that no admin command need count them. */
public final class Holdings {
  /** So many blocks, of so many bytes in all. */
  public record Total(long blocks, long bytes) {
    public static final Total NONE = new Total(0, 0);

    public Total plus(Total other) {
      return new Total(blocks + other.blocks, bytes + other.bytes);
    }
  }

  private final TreeMap<Terms, Total> byTerms = new TreeMap<>();

  public ImmutableSortedMap<Terms, Total> byTerms() {
    return ImmutableSortedMap.copyOfSorted(byTerms);
  }

  public Total total() {
    return byTerms.values().stream().reduce(Total.NONE, Total::plus);
  }

  public Total ofPolicy(int policy) {
    return byTerms.entrySet().stream()
        .filter(each -> each.getKey().policy() == policy)
        .map(Map.Entry::getValue)
        .reduce(Total.NONE, Total::plus);
  }

  void add(Block block) {
    change(block.terms(), new Total(1, block.length()));
  }

  void subtract(Block block) {
    change(block.terms(), new Total(-1, -block.length()));
  }

  private void change(Terms terms, Total by) {
    if (byTerms.merge(terms, by, Total::plus).blocks() == 0) {
      byTerms.remove(terms);
    }
  }
}
