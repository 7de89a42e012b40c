package io.tieredstore.catalog;

import java.util.Map;

/**
 * The catalog's families at one moment.
 *
 * @param revision grows with every change to a family or an epoch
 * @param epochs cache entries stamped with less than their family's epoch are dead
 */
public record CatalogView(long revision, Map<String, FamilyRecord> families, Map<String, Long> epochs) {}
