/** YCSB's client on this library, and on ShardingSphere with MyBatis and JetCache. */
@NullMarked
package io.tieredstore.benchmarks.ycsb;

import org.jspecify.annotations.NullMarked;
