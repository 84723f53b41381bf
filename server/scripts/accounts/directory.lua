-- A page of all people.
--
-- Arguments: a page query.
-- Result: as page.read.
local directory = require("lib.directory")
local page = require("lib.page")

return page.read(directory.people, page.query(1))
