// Names that released headers declared, although a higher layer defines them.
#pragma once

namespace kiln {

class Item;

}  // namespace kiln
