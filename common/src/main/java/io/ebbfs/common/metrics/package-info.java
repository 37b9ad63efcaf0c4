/** What Dropwizard's metrics lack: labels, and histograms that can be added up. */
@NullMarked
package io.ebbfs.common.metrics;

import org.jspecify.annotations.NullMarked;
