package io.tieredstore.test;

import org.springframework.boot.test.autoconfigure.TestSliceTestContextBootstrapper;

final class SliceBootstrapper extends TestSliceTestContextBootstrapper<TieredTest> {}
