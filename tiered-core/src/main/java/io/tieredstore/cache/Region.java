package io.tieredstore.cache;

import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.CachePolicy;
import java.util.List;

/**
 * What a read-through is for.
 *
 * @param name the family whose first key column gives the keys
 * @param sources the families whose changes can outdate a value
 */
public record Region(String name, List<FamilyTables> sources, CachePolicy policy, ReadCounts counts) {}
