package io.ebbfs.namenode.hosts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Each namenode of a pair has its own hosts files, and one's may be out of date. So a namenode
 * takes an entry out of force only if its own files once had it.
 *
 * @param namenode empty for one that is alone, whose files are the only ones
 */
public record OwnFiles(String namenode) {
  private static final int MAX_WARNINGS = 20;

  /** What is in force once these files are applied. By force, no other files count. */
  public HostsLists apply(HostsLists files, HostsLists inForce, boolean force) {
    if (namenode.isEmpty()) {
      return files;
    }
    return files.combine(
        inForce,
        (own, before) -> {
          SetMultimap<HostEntry, String> listedBy =
              MultimapBuilder.hashKeys().treeSetValues().build();
          before.forEach(listing -> listedBy.putAll(listing.entry(), listing.listedBy()));
          own.forEach(listing -> listedBy.put(listing.entry(), namenode));
          Set<HostEntry> entries = entriesOf(own);
          return Stream.concat(
                  own.stream().map(listing -> listing.alsoListedBy(listedBy.get(listing.entry()))),
                  before.stream()
                      .filter(listing -> !force && listing.isForeignTo(namenode))
                      .filter(listing -> !entries.contains(listing.entry())))
              .toList();
        });
  }

  /** The same lists, with a note on each entry that these files have too. */
  public HostsLists witness(HostsLists files, HostsLists inForce) {
    return files.combine(
        inForce,
        (own, applied) -> {
          Set<HostEntry> entries = entriesOf(own);
          return applied.stream()
              .map(
                  each ->
                      entries.contains(each.entry()) ? each.alsoListedBy(Set.of(namenode)) : each)
              .toList();
        });
  }

  public boolean hasListedAllOf(HostsLists inForce) {
    return namenode.isEmpty()
        || inForce.listings().allMatch(listing -> listing.listedBy().contains(namenode));
  }

  /** A sentence for each of the first entries that are in force although these files lack them. */
  public List<String> warnings(HostsLists inForce) {
    return inForce
        .listings()
        .filter(listing -> listing.isForeignTo(namenode))
        .limit(MAX_WARNINGS)
        .map(
            listing ->
                "%s: %s stays in force, as the files of %s never listed it; bring them up to date, or drop it with -force."
                    .formatted(listing.place(), listing.entry(), namenode))
        .toList();
  }

  private static Set<HostEntry> entriesOf(List<Listing> listings) {
    return listings.stream().map(Listing::entry).collect(toImmutableSet());
  }
}
