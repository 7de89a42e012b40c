package io.tieredstore.catalog;

import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Who makes and changes tables. */
public enum DdlMode {
    /** The library. */
    AUTO,
    /** Somebody else, from the SQL that the library exports. It only checks them. */
    VALIDATE;

    /** Refuses work that needs DDL. */
    public void require(String work) {
        if (this == VALIDATE) {
            throw new InvalidDataAccessApiUsageException(work + " needs DDL, and tiered.ddl is validate."
                    + " Run one instance with tiered.ddl=auto and an account that has the rights, and ask that one.");
        }
    }
}
