/** What every row uses: servers, a running application, interleaved rounds and the report. */
@NullMarked
package io.tieredstore.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
