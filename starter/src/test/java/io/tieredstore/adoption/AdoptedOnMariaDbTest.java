package io.tieredstore.adoption;

import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;

/** MariaDB describes its tables otherwise, and has a connector of its own. */
class AdoptedOnMariaDbTest extends AdoptedTableTest {

    @Override
    TestDatabase newDatabase() {
        return Servers.databaseOnMariaDb();
    }
}
