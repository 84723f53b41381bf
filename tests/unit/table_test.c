#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "cli/import/importers.h"
#include "fanwire/cell.h"

#define GRAPH "1>2@1706779800000 3>1@1707989400000 "
#define UNTIMED "1>2@0 3>1@0 "

// The records as "FIRST>SECOND@TIME " or "!LINE ", or else "refused: " and the message.
static char *read_as(const struct layout *layout, const char *text, size_t length,
                     const char *columns) {
    FILE *file = fmemopen((void *)text, length, "r");
    buffer message = {0};
    buffer out = {0};
    table *table = table_open(file, layout, columns, &message);
    if (!table) {
        buffer_printf(&out, "refused: %s", buffer_text(&message));
    }
    for (const struct record *record; table && (record = table_next(table));) {
        if (record->problem) {
            buffer_printf(&out, "!%d ", (int)record->line);
        } else {
            buffer_printf(&out, "%s>%s@%lld ", record->cells[0],
                          record->cells[1] ? record->cells[1] : "", (long long)record->time);
        }
    }
    table_free(table);
    buffer_free(&message);
    fclose(file);
    return buffer_text(&out);
}

static void assert_reads(const struct layout *layout, const char *text, const char *columns,
                         const char *expected) {
    char *found = read_as(layout, text, strlen(text), columns);
    bool is_refusal = strncmp(found, "refused: ", strlen("refused: ")) == 0;
    bool is_right = expected[0] == '~' ? is_refusal && strstr(found, expected + 1)
                                       : strcmp(found, expected) == 0;
    if (!is_right) {
        print_error("%s\ngives  %s\nnot    %s\n", text, found, expected);
    }
    free(found);
    assert_true(is_right);
}

// An expectation that starts with ~ is part of a refusal.
static void assert_follows(const char *const cases[][3], size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_reads(&relation_find("follows")->layout, cases[i][0], cases[i][2], cases[i][1]);
    }
}

static void reads_files_as_people_save_them(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1,2\n3,1", UNTIMED},
        {"1;2\r\n3;1\r\n", UNTIMED},
        {"1\t2\r3\t1\r", UNTIMED},
        {"  1   2\n3 1 \n", UNTIMED},
        {"1, 2\n\n,\n\"3\", \"1\"\n", UNTIMED},
        {"\xEF\xBB\xBF"
         "1,2\n3,1\n",
         UNTIMED},
        {"sep=;\n1;2\n3;1\n", UNTIMED},
        {"# a \"graph\n# FromNodeId\tToNodeId\n1\t2\n% more\n#4\t5\n3\t1\n", UNTIMED},
        {"# followed,follower\n2,1\n1,3\n", UNTIMED},
        {"# edges from one to another\n1 2\n3 1\n", UNTIMED},
        {"followed follower time\n2 1\n1 3\n", UNTIMED},
        {"1,2,old friend\n3,1,new\n", UNTIMED},
        {"\xEF\xBB\xBF\"Follower ID\",\"Followee ID\"\r\n1,2\r\n3,1\r\n", UNTIMED},
        {"id;FOLLOWING_ID;note;followerId\n7;2;\"a;\nb\";1\n8;1;5\" disk;3\n", UNTIMED},
        {"user_id,follower_id\n2,1\n1,3\n", UNTIMED},
        {"account_id,target_account_id\n1,2\n3,1\n", UNTIMED},
        {"Follows, as of May\n\nfrom,to\n1,2\nfrom,to\n3,1\n", UNTIMED},
        {"```csv\n1,2\n3,1\n```\n", UNTIMED},
        {"1,2,1706779800\n3,1,1707989400000\n", GRAPH},
        {"1;2;1.706.779.800\n3;1;1 707 989 400\n", GRAPH},
        {"1 2 2024-02-01 09:30:00\n3 1 2024-02-15T10:30:00+01:00\n", GRAPH},
        {"source,target,Created At (UTC)\n1,2,01/02/2024 09:30\n3,1,15/02/2024 09:30\n", GRAPH},
        {"source,target,date\n1,2,2/1/2024 9:30 AM\n3,1,2/15/2024 9:30 AM\n", GRAPH},
        {"2,1,10,1706779800\n1,3,-1,1707989400\n", GRAPH, "followed,follower,-,time"},
        {"x,y\n1,2\n3,1\n", UNTIMED, "follower,followed"},
        {"auth0|x,a;b\nuser1,user2\n", "auth0|x>a;b@0 user1>user2@0 "},
        {"user1,user2\nuser2,user3\n", "user1>user2@0 user2>user3@0 "},
        {"9007199254740993,007\n", "9007199254740993>007@0 "},
        {"\n# nothing\n", ""},
    };
    assert_follows(cases, COUNT_OF(cases));
}

static void refuses_to_guess(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"user_id,friend_id\nada,bob\n", "~which column is the follower"},
        {"user_a,user_b\nada,bob\n", "~--columns"},
        {"wer,wen\n1,2\n3,1\n", "~line 1 looks like a header"},
        {"follower,source,followed\n1,2,3\n", "~more than one could be the follower"},
        {"1,2,10,1706779800\n3,1,-1,1707989400\n", "~column 3"},
        {"1,2,3\n2,3,1\n", "~column 3"},
        {"1,2,1706779800,1706779900\n", "~column 4"},
        {"from,to,seen\n1,2,2024-02-01\n", "~may be the time"},
        {"from,to,time\n1,2,1706779800\n3,1,01/02/2024\n", "~line 3: the date \"01/02/2024\""},
        {"from,to,time\n1,2,13/02/2024\n3,1,02/13/2024\n", "~ambiguous"},
        {"from,to,time\n1,2,20240201\n", "~seconds or a date"},
        {"from,to,time\n1,2,1.70678E+12\n", "~rounded by a spreadsheet"},
        {"from,to\n1,\"2\n3,1\n", "~line 2 opens a quote"},
        {"from,to\n1,\"2\n3,1\n4,\"5\"\n", "~line 2 opens a quote"},
        {"\x1F\x8B\x08", "~gzip"},
        {"\xFF\xFE"
         "1",
         "~UTF-16"},
        {"1,2\n", "~must name followed", "follower"},
        {"1,2\n", "~has \"rating\"", "follower,followed,rating"},
    };
    assert_follows(cases, COUNT_OF(cases));
}

static void rejects_single_rows_by_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"from,to\r\n1\r\n\r\na b,2\r\n1,2\r\nNULL,2\r\n", "!2 !4 1>2@0 !6 "},
        {"1,2\n#N/A,2\nn/a,2\n", "1>2@0 !2 !3 "},
        {"from,to\n1.0,2\n9.0072E+15,2\n\"1,234\",2\n1.5,12e4\n", "!2 !3 !4 1.5>12e4@0 "},
        {"from,to,time\n1,2,soon\n1,2,2024-02-30\n1,2,2999-01-01\n1,2,\n", "!2 !3 !4 1>2@0 "},
    };
    assert_follows(cases, COUNT_OF(cases));
}

static void text_tables_need_names(void **state) {
    (void)state;
    assert_reads(&book_layout, "Title\nTitle;Author\n#1 Fan;Ada\n# note\nA;B;C\n", NULL,
                 "#1 Fan>Ada@0 !5 ");
    assert_reads(&book_layout, "Emma,Jane Austen\n", NULL,
                 "~no header with a column for the title");
    assert_reads(&book_layout, "Jane Austen;Emma\n", "authors,title", "Emma>Jane Austen@0 ");
    assert_reads(&user_layout, "User ID\n7\n", NULL, "7>@0 ");
}

static void a_vague_name_never_beats_an_id_column(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"user_id,following_id,source,created_at\n7,42,web,2024-02-01\n", "~be the follower"},
        {"user_id,target_id,source\n7,42,web\n", "~be the follower"},
        {"user_id,friend_id,source\n7,42,web\n", "~be the follower"},
        {"owner_id,following_id,source\n7,42,web\n", "~be the follower"},
        {"user_id,follower_id,target\n7,42,feed\n", "~be the followed"},
        {"user_id,following_id,source\n1,2,web\n3,1,app\n", UNTIMED, "follower,followed,-"},
        {"edge_id,source,target\n7,1,2\n8,3,1\n", UNTIMED},
        {"id,account_id,target_account_id\n7,1,2\n8,3,1\n", UNTIMED},
        {"user_id,follower_id,followed_id\n7,1,2\n8,3,1\n", UNTIMED},
    };
    assert_follows(cases, COUNT_OF(cases));
    assert_reads(&relation_find("blocks")->layout, "user_id,blocked_id,source\n7,42,web\n", NULL,
                 "~be the blocker");
}

static void an_unknown_header_is_no_follow(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"followee_email,follower_email\na@x.io,b@x.io\n", "~line 1 looks like a header"},
        {"followed_name,follower_name\nada,bob\n", "~--columns"},
        {"FolloweeHandle,FollowerHandle\nada,bob\n", "~--columns"},
        {"followeelogin,followerlogin\nada,bob\n", "~--columns"},
        {"recipient_email,sender_email\na@x.io,b@x.io\n", "~--columns"},
        {"key_of_followed,key_of_follower\nada,bob\n", "~--columns"},
        {"# followee_email,follower_email\nada,bob\n", "~--columns"},
        {"Acme, May 2024\nfollowee_email,follower_email\nada,bob\n", "~line 2 looks like"},
        {"followee_email,follower_email\nada,bob\n", "bob>ada@0 ", "followed,follower"},
        {"follower_id,followed_id,follower_name\n1,2,Ada\n3,1,Cy\n", UNTIMED},
        {"fan_1,leader_2\n", "fan_1>leader_2@0 "},
        {"from@x.name,to@x.email\n", "from@x.name>to@x.email@0 "},
    };
    assert_follows(cases, COUNT_OF(cases));
}

static void a_row_is_not_taken_for_the_header(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1,ada,admin\n2,bob,user\n3,cy,user\n", "1>ada@0 2>bob@0 3>cy@0 ", "id,username,-"},
        {"a,ada,user\nb,nick,user\n", "a>ada@0 b>nick@0 ", "id,username,-"},
        {"1,ada,admin\n2,bob,user\n3,cy,user\n", "~no header"},
        {"a,ada,admin\nb,bob,user\nc,cy,user\n", "~line 2 may be the header or a row"},
        {"key,login,name\na,ada,Ada\n", "a>ada@0 ", "id,username,name"},
        {"id,key\nx,a\n", "a>@0 ", "-,id"},
        {"Members\nid,login\n1,ada\n", "1>ada@0 ", "id,username"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_reads(&user_layout, cases[i][0], cases[i][2], cases[i][1]);
    }
    static const char *const follows[][3] = {
        {"ada,bob\nfan,leader\ncy,bob\n", "~line 2 may be the header or a row"},
        {"ada,bob,friend\n", "ada>bob@0 ", "follower,followed,-"},
        {"Rows,2\nfrom,to\n1,2\n3,1\n", UNTIMED},
    };
    assert_follows(follows, COUNT_OF(follows));
    assert_reads(&book_layout, "Emma,Austen\nTitle,Ada\n", "title,authors", "~header or a row");
}

static void rows_that_may_not_count_stop_the_import(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"from,to,status\n1,2,accepted\n3,1,pending\n", "~line 3 has \"pending\" in column 3"},
        {"from,to,Follow State\n1,2,0\n", "~(\"Follow State\")"},
        {"from,to,status\n1,2,blocked\n", "~--columns"},
        {"from,to,is_approved\n1,2,true\n3,1,false\n", "~line 3"},
        {"from,to,time,accepted_at\n1,2,,NULL\n", "~accepted_at"},
        {"from,to,time,deleted_at\n1,2,,\n3,1,,2024-02-01\n", "~deleted_at"},
        {"from,to,status_id\n1,2,2\n", "~status_id"},
        {"from,to,request_accepted\n1,2,no\n", "~request_accepted"},
        {"from,to,pending\n1,2,yes\n", "~pending", "follower,followed"},
        {"from,to,blocked\n1,2,t\n", "~blocked"},
        {"1,2,accepted\n3,1,pending\n", "~line 2 has \"pending\" in column 3"},
        {"from,to,status\n1,2,pending\n", "~status", "follower,followed"},
        {"from,to,status\n1,2,pending\n3,1,x\n", UNTIMED, "follower,followed,-"},
        {"from,to,status,accepted,deleted_at\n1,2,Active,1,\\N\n3,1,following,yes,\n", UNTIMED},
    };
    assert_follows(cases, COUNT_OF(cases));
    const struct layout *blocks = &relation_find("blocks")->layout;
    assert_reads(blocks, "from,to,active\n1,2,0\n", NULL, "~active");
    assert_reads(blocks, "from,to,status,is_blocked\n1,2,blocked,1\n", NULL, "1>2@0 ");
    assert_reads(&user_layout, "id,deleted_at\n1,2024-02-01\n", NULL, "~deleted_at");
    assert_reads(&user_layout, "id,state\n1,Ohio\n", NULL, "1>@0 ");
}

static void a_control_character_is_text(void **state) {
    (void)state;
    assert_reads(&user_layout, "id,username\n1,a\x01z\n", NULL, "1>a\x01z@0 ");
    static const char image[] = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR";
    char *found = read_as(&user_layout, image, sizeof image, NULL);
    assert_non_null(strstr(found, "binary data"));
    free(found);
}

static void a_title_may_start_with_a_hash(void **state) {
    (void)state;
    assert_reads(&book_layout, "#Girlboss,Sophia\n# note\nEmma,Jane\n#1 Fan,Ada\n", "title,authors",
                 "#Girlboss>Sophia@0 Emma>Jane@0 #1 Fan>Ada@0 ");
    assert_reads(&book_layout, "#1 Fan;Ada\n", "title,authors", "#1 Fan>Ada@0 ");
}

static void reads_times_exactly(void **state) {
    (void)state;
    static const char *const same[] = {
        "1706779800.25",
        "1706779800250",
        "1706779800250999",
        "1706779800250999000",
        "2024-02-01T09:30:00.250Z",
        "2024-02-01 04:00:00.250123-0530",
        "2024-02-01 10:30:00,25+01",
        "2024-02-01 09:30:00.25 UTC",
        "01.02.2024 09:30:00.25",
        "Feb 1, 2024 09:30:00.25",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        int64_t ms = 0;
        assert_int_equal(cell_read_time(same[i], DATE_ORDER_UNKNOWN, &ms), TIME_READ);
        assert_int_equal(ms, 1706779800250);
    }
    static const int64_t written[] = {1, 45000000, 20240201000, 99999999999, 1706779800250};
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        buffer text = {0};
        int64_t ms = 0;
        cell_add_time(&text, written[i]);
        assert_int_equal(cell_read_time(buffer_text(&text), DATE_ORDER_UNKNOWN, &ms), TIME_READ);
        assert_int_equal(ms, written[i]);
        buffer_free(&text);
    }
}

static void random_text(char *text, size_t size, const char *alphabet, unsigned *seed) {
    size_t length = 1 + (size_t)rand_r(seed) % (size - 1);
    for (size_t i = 0; i < length; i++) {
        text[i] = alphabet[(size_t)rand_r(seed) % strlen(alphabet)];
    }
    text[length] = '\0';
}

static void whatever_is_written_is_read_back(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int run = 0; run < 1500; run++) {
        char id[6];
        char name[6];
        random_text(id, sizeof id, "'=+-@#%/`,;.01E", &seed);
        random_text(name, sizeof name, "'=-#\",; \t\r\na", &seed);
        buffer file = {0};
        buffer_add_text(&file, "id,username\n");
        cell_add_id(&file, id);
        buffer_add_text(&file, ",");
        size_t name_start = file.length;
        cell_add_text(&file, name);
        const char *cell = buffer_text(&file) + name_start;
        assert_null(strchr("=+-@\t\r", cell[cell[0] == '"']));
        char *expected = text_format("%s>%s@0 ", id, name);
        assert_reads(&user_layout, file.data, NULL, expected);
        free(expected);
        buffer_free(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(refuses_to_guess),
        cmocka_unit_test(rejects_single_rows_by_line),
        cmocka_unit_test(text_tables_need_names),
        cmocka_unit_test(a_vague_name_never_beats_an_id_column),
        cmocka_unit_test(an_unknown_header_is_no_follow),
        cmocka_unit_test(a_row_is_not_taken_for_the_header),
        cmocka_unit_test(rows_that_may_not_count_stop_the_import),
        cmocka_unit_test(a_control_character_is_text),
        cmocka_unit_test(a_title_may_start_with_a_hash),
        cmocka_unit_test(reads_times_exactly),
        cmocka_unit_test(whatever_is_written_is_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
