namespace shapes {
template <typename T> struct Box {
	T value;
	T twice(T extra) const;
};
template <typename T> T Box<T>::twice(T extra) const { return value * 2 + extra; }
}

int main(int argc, char **) { return shapes::Box<int>{argc}.twice(1); }
