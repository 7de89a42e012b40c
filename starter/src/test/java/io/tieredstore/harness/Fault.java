package io.tieredstore.harness;

/**
 * Harm that is done and then undone.
 *
 * @param victim a server or a worker's number. Faults that overlap have different victims.
 */
public record Fault(String name, Object victim, Harm harm) {
    /** Does the harm, calls {@code meanwhile} if it is of a kind that lasts, and undoes it. */
    public interface Harm {
        void apply(Harness harness, Runnable meanwhile);
    }

    @Override
    public String toString() {
        return name + " " + (victim instanceof Integer ? "worker " : "") + victim;
    }
}
