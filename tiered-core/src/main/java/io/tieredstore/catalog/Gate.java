package io.tieredstore.catalog;

import org.springframework.dao.TransientDataAccessResourceException;

/** Lets an entity's calls through as far as its mode allows. */
public final class Gate {

    private final String entity;
    private volatile EntityMode mode = EntityMode.NORMAL;

    Gate(String entity) {
        this.entity = entity;
    }

    void set(EntityMode mode) {
        this.mode = mode;
    }

    /** Refuses a read, or returns whether it may use the caches. */
    public boolean admitRead() {
        EntityMode now = mode;
        if (now == EntityMode.OFF) {
            throw refusal("is switched off");
        }
        return now != EntityMode.CACHES_OFF;
    }

    public void admitWrite() {
        EntityMode now = mode;
        if (now == EntityMode.READ_ONLY || now == EntityMode.OFF) {
            throw refusal(now == EntityMode.OFF ? "is switched off" : "is read-only");
        }
    }

    private RuntimeException refusal(String state) {
        return new TransientDataAccessResourceException(
                "'" + entity + "' " + state + " for now. TieredOperations.degrade() with NORMAL ends that.");
    }
}
