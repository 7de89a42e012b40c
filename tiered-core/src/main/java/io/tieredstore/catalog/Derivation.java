package io.tieredstore.catalog;

/**
 * Says that a family is an index, and so can be made again from another.
 *
 * @param content the family that holds the truth
 * @param unique whether its rows are claims, written before their content commits
 */
public record Derivation(String content, boolean unique) {}
