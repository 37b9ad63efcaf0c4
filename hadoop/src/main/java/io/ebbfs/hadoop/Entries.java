package io.ebbfs.hadoop;

import io.ebbfs.client.Listing;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import org.apache.hadoop.fs.RemoteIterator;

/** A listing as Hadoop iterates over it, a page at a time. */
final class Entries<T> implements RemoteIterator<T> {
  @FunctionalInterface
  interface Reading<T> {
    /** Takes the listing's next entry. */
    T next(Listing listing) throws EbbException;
  }

  private final Listing listing;
  private final Reading<T> reading;

  Entries(Listing listing, Reading<T> reading) {
    this.listing = listing;
    this.reading = reading;
  }

  @Override
  public boolean hasNext() throws IOException {
    return Errors.finding(listing::hasNext);
  }

  @Override
  public T next() throws IOException {
    return Errors.finding(() -> reading.next(listing));
  }
}
