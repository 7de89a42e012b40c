package io.tieredstore.coexistence;

import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

@Mapper
interface Ledger {
    @Insert("INSERT INTO ledger VALUES (#{id})")
    void book(long id);

    @Select("SELECT COUNT(*) FROM ledger WHERE id = #{id}")
    boolean has(long id);
}
